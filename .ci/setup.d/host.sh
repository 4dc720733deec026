# shellcheck shell=bash
debian python3-venv
pypi zeroconf zeroconf
