# shellcheck shell=bash
debian python3-venv
pypi python -r e2e/python/requirements.txt
