//! Which addresses belong to the internet at large.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, UdpSocket};

pub(super) fn is_public(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => is_public_v4(ip),
        IpAddr::V6(ip) => is_public_v6(ip),
    }
}

/// Whether a public address is this device's own or, in IPv6, on its network.
pub(super) fn is_on_own_network(ip: IpAddr) -> bool {
    let any =
        if ip.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    // Connecting a UDP socket sends nothing: it only picks the source address.
    let source = UdpSocket::bind::<(IpAddr, u16)>((any, 0))
        .and_then(|socket| socket.connect((ip, 9)).and_then(|()| socket.local_addr()));
    source.is_ok_and(|source| share_a_network(source.ip(), ip))
}

fn share_a_network(one: IpAddr, other: IpAddr) -> bool {
    match (one, other) {
        (IpAddr::V6(one), IpAddr::V6(other)) => one.segments()[..4] == other.segments()[..4],
        _ => one == other,
    }
}

/// 198.18/15 counts as public: VPN apps hand it out in place of every real address.
fn is_public_v4(ip: Ipv4Addr) -> bool {
    !matches!(
        ip.octets(),
        [0 | 10 | 127 | 224.., ..]
            | [100, 64..=127, ..]
            | [169, 254, ..]
            | [172, 16..=31, ..]
            | [192, 168, ..]
            | [192, 0, 0, _]
    )
}

fn is_public_v6(ip: Ipv6Addr) -> bool {
    let inner = |high: u16, low: u16| Ipv4Addr::from(u32::from(high) << 16 | u32::from(low));
    match ip.segments() {
        // NAT64 and 6to4 lead to the IPv4 address that they hold.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4(inner(high, low))
        }
        // Teredo.
        [0x2001, 0, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn addresses(list: &str) -> impl Iterator<Item = IpAddr> {
        list.split_whitespace().map(|text| text.parse().unwrap())
    }

    #[test]
    fn private_ranges_are_not_public_however_they_are_written() {
        let private = "0.0.0.0 10.1.2.3 100.64.0.1 100.127.255.255 127.9.9.9 169.254.1.1 \
            172.16.0.0 172.31.255.255 192.168.0.1 192.0.0.8 224.0.0.251 255.255.255.255 :: ::1 \
            ::10.0.0.1 ::ffff:127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:c0a8:1:: 2001::1 \
            fc00::1 fd12::1 fe80::1 fec0::1 ff02::1";
        addresses(private).for_each(|ip| assert!(!is_public(ip), "{ip}"));
    }

    #[test]
    fn their_neighbours_are_public() {
        let public = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 \
            192.169.0.0 198.18.0.1 223.255.255.255 2001:db8::1 ::ffff:203.0.113.1 \
            64:ff9b::203.0.113.1";
        addresses(public).for_each(|ip| assert!(is_public(ip), "{ip}"));
    }

    #[test]
    fn an_ipv6_network_is_its_first_64_bits() {
        let ips: Vec<_> = addresses("2001:db8:0:1::5 2001:db8:0:1:a::1 2001:db8:0:2::5").collect();
        assert!(share_a_network(ips[0], ips[1]) && !share_a_network(ips[0], ips[2]));
    }
}
