"""Writes the time of each mDNS query for HuAHua that the computer sends to stderr."""

import socket
import sys
import time

listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
listener.bind(("", 5353))
group = socket.inet_aton("224.0.0.251") + socket.inet_aton("10.77.0.9")
listener.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, group)
print("listening", file=sys.stderr, flush=True)
while True:
    packet, (sender, _) = listener.recvfrom(9000)
    is_query = not packet[2] & 0x80
    if sender == "10.77.0.1" and is_query and b"_huahua-device-agent" in packet:
        print(time.monotonic(), file=sys.stderr, flush=True)
