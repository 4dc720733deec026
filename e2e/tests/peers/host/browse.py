"""Writes each HuAHua announcement that Python's zeroconf resolves to stderr."""

import sys

from zeroconf import ServiceBrowser, ServiceStateChange, Zeroconf


def heard(zeroconf: Zeroconf, service_type: str, name: str, state_change: ServiceStateChange) -> None:
    if state_change is ServiceStateChange.Removed:
        print("gone", name, file=sys.stderr, flush=True)
    elif info := zeroconf.get_service_info(service_type, name, timeout=10_000):
        for address in info.parsed_addresses():
            device_id = info.decoded_properties.get("device_id")
            print(f"{device_id} at {address}:{info.port}", file=sys.stderr, flush=True)


ServiceBrowser(Zeroconf(interfaces=["10.77.0.1"]), "_huahua-device-agent._tcp.local.", [heard])
sys.stdin.read()
