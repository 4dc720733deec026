"""Announces a phone's device id with a key of its own, and writes what it is sent to stderr.

Usage: impostor.py DEVICE_ID ADDRESS PORT, in a folder where it may keep its key.
"""

import socket
import ssl
import subprocess
import sys

from zeroconf import ServiceInfo, Zeroconf

SERVICE = "_huahua-device-agent._tcp.local."
device_id, address, port = sys.argv[1], sys.argv[2], int(sys.argv[3])

make_key = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=phone"
subprocess.run([*make_key.split(), "-keyout", "key", "-out", "cert"], check=True, capture_output=True)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("cert", "key")
listener = socket.create_server((address, port))

service = ServiceInfo(
    SERVICE,
    f"{device_id}.{SERVICE}",
    port=port,
    properties={"device_id": device_id},
    server=f"huahua-{device_id}.local.",
    parsed_addresses=[address],
)
Zeroconf(interfaces=[address]).register_service(service, cooperating_responders=True, strict=False)

while True:
    connection, _ = listener.accept()
    connection.settimeout(5)
    try:
        with tls.wrap_socket(connection, server_side=True) as secured:
            print("TRUSTED", secured.recv(4096), file=sys.stderr, flush=True)
    except OSError as error:
        print("turned down:", error, file=sys.stderr, flush=True)
