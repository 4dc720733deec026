//! The network interfaces, found with only the calls that Android leaves to an app: an
//! `RTM_GETADDR` dump on an unbound netlink socket, and ioctls on an IP socket.
#![allow(unsafe_code)]

use std::io;
use std::net::IpAddr;
use std::os::fd::{AsRawFd, OwnedFd};

use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netdevice};

const HEADER_BYTES: usize = 16;
const IFADDRMSG_BYTES: usize = 8;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Address {
    pub(super) interface: String,
    /// The interface's `IFF_*` bits.
    pub(super) flags: u32,
    pub(super) ip: IpAddr,
    pub(super) prefix_length: u8,
}

pub(super) fn addresses() -> io::Result<Vec<Address>> {
    let (netlink, ip_socket) = (socket(AddressFamily::NETLINK)?, socket(AddressFamily::INET)?);
    let mut request = [0; HEADER_BYTES + IFADDRMSG_BYTES];
    request[..4].copy_from_slice(&((HEADER_BYTES + IFADDRMSG_BYTES) as u32).to_ne_bytes());
    request[4..6].copy_from_slice(&libc::RTM_GETADDR.to_ne_bytes());
    request[6..8].copy_from_slice(&((libc::NLM_F_REQUEST | libc::NLM_F_DUMP) as u16).to_ne_bytes());
    net::send(&netlink, &request, SendFlags::empty())?;

    let (mut found, mut buffer) = (Vec::new(), vec![0; 32 * 1024]);
    loop {
        let (length, _) = net::recv(&netlink, &mut buffer[..], RecvFlags::empty())?;
        for (kind, body) in records::<HEADER_BYTES>(&buffer[..length]) {
            match i32::from(kind) {
                libc::NLMSG_DONE => return Ok(found),
                libc::NLMSG_ERROR => return Err(io::ErrorKind::PermissionDenied.into()),
                // An interface may go away while it is being read.
                _ => found.extend(address(body, &ip_socket)),
            }
        }
    }
}

pub(super) fn index_of(interface: &str) -> io::Result<u32> {
    Ok(netdevice::name_to_index(socket(AddressFamily::INET)?, interface)?)
}

fn socket(family: AddressFamily) -> io::Result<OwnedFd> {
    Ok(net::socket_with(family, SocketType::DGRAM, SocketFlags::CLOEXEC, None)?)
}

fn address(message: &[u8], ip_socket: &OwnedFd) -> Option<Address> {
    let (&[_, prefix_length, _, _, ref index @ ..], attributes) =
        message.split_first_chunk::<IFADDRMSG_BYTES>()?;
    let attribute = |wanted| records::<4>(attributes).find(|&(kind, _)| kind == wanted);
    // On a point-to-point link IFA_ADDRESS is the peer's.
    let (_, ip) = attribute(libc::IFA_LOCAL).or_else(|| attribute(libc::IFA_ADDRESS))?;
    let v4 = <[u8; 4]>::try_from(ip).map(IpAddr::from);
    let ip = v4.or_else(|_| <[u8; 16]>::try_from(ip).map(IpAddr::from)).ok()?;
    let interface = netdevice::index_to_name(ip_socket, u32::from_ne_bytes(*index)).ok()?;
    Some(Address { flags: flags(ip_socket, &interface)?, interface, ip, prefix_length })
}

/// The type and body of each netlink message (a header of 16 bytes, with a `u32` length) or
/// attribute (4 bytes, with a `u16` length).
fn records<const HEADER: usize>(mut bytes: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let (length, kind) = match *bytes.get(..HEADER)? {
            [a, b, c, d] => (u16::from_ne_bytes([a, b]).into(), [c, d]),
            [a, b, c, d, e, f, ..] => (u32::from_ne_bytes([a, b, c, d]) as usize, [e, f]),
            _ => return None,
        };
        let body = bytes.get(HEADER..length)?;
        bytes = bytes.get(length.next_multiple_of(4)..).unwrap_or_default();
        Some((u16::from_ne_bytes(kind), body))
    })
}

fn flags(ip_socket: &OwnedFd, interface: &str) -> Option<u32> {
    // SAFETY: all zeroes is a valid `ifreq`.
    let mut request: libc::ifreq = unsafe { std::mem::zeroed() };
    let name = request.ifr_name.iter_mut().take(libc::IFNAMSIZ - 1);
    name.zip(interface.bytes()).for_each(|(slot, byte)| *slot = byte as _);
    // SAFETY: SIOCGIFFLAGS fills in the `ifru_flags` member of the `ifreq` that it is given.
    unsafe {
        let status = libc::ioctl(ip_socket.as_raw_fd(), libc::SIOCGIFFLAGS as _, &mut request);
        (status == 0).then(|| request.ifr_ifru.ifru_flags.cast_unsigned().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_the_c_library_finds() {
        let ours = addresses().unwrap();
        let theirs = if_addrs::get_if_addrs().unwrap();
        assert!(!theirs.is_empty());
        for interface in theirs {
            let same = ours.iter().find(|address| address.ip == interface.ip()).unwrap();
            assert_eq!(index_of(&same.interface).ok(), interface.index);
            assert_eq!(same.flags & libc::IFF_RUNNING as u32 != 0, interface.is_oper_up());
            let (if_addrs::IfAddr::V4(if_addrs::Ifv4Addr { prefixlen, .. })
            | if_addrs::IfAddr::V6(if_addrs::Ifv6Addr { prefixlen, .. })) = interface.addr;
            assert_eq!(same.prefix_length, prefixlen);
        }
    }
}
