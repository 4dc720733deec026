# shellcheck shell=bash
debian openssl python3-venv
pypi zeroconf zeroconf
