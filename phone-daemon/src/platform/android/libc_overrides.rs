//! Takes the place of three musl functions at link time, because Android's SELinux policy denies
//! the calls that they make. Without these, mDNS would silently announce and answer nothing.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_uint};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ptr;

use libc::ifaddrs;
use rustix::net::SocketAddrAny;

use super::interfaces::{self, Address};

/// One allocation for each list entry. `head` comes first, so its address is the entry's.
#[repr(C)]
struct Entry {
    head: ifaddrs,
    name: CString,
    address: SocketAddrAny,
    netmask: SocketAddrAny,
}

/// # Safety
/// `list` must be valid for a write.
#[unsafe(no_mangle)]
unsafe extern "C" fn getifaddrs(list: *mut *mut ifaddrs) -> c_int {
    match interfaces::addresses() {
        Ok(addresses) => {
            // SAFETY: the caller's promise.
            unsafe { *list = addresses.into_iter().rev().fold(ptr::null_mut(), prepend) };
            0
        }
        Err(error) => {
            // SAFETY: the pointer is to this thread's `errno`.
            unsafe { *libc::__errno_location() = error.raw_os_error().unwrap_or(libc::EACCES) };
            -1
        }
    }
}

/// # Safety
/// `list` must come from [`getifaddrs`], and not be used again.
#[unsafe(no_mangle)]
unsafe extern "C" fn freeifaddrs(mut list: *mut ifaddrs) {
    while !list.is_null() {
        // SAFETY: every link of the list is a boxed `Entry` that `prepend` leaked.
        list = unsafe { Box::from_raw(list.cast::<Entry>()) }.head.ifa_next;
    }
}

/// # Safety
/// `name` must be a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn if_nametoindex(name: *const c_char) -> c_uint {
    // SAFETY: the caller's promise.
    let name = unsafe { CStr::from_ptr(name) };
    interfaces::index_of(&name.to_string_lossy()).unwrap_or(0)
}

fn prepend(next: *mut ifaddrs, found: Address) -> *mut ifaddrs {
    let ones = !u128::MAX.checked_shr(found.prefix_length.into()).unwrap_or(0);
    let netmask: IpAddr = match found.ip {
        IpAddr::V4(_) => Ipv4Addr::from((ones >> 96) as u32).into(),
        IpAddr::V6(_) => Ipv6Addr::from(ones).into(),
    };
    let raw = |ip| SocketAddrAny::from(std::net::SocketAddr::new(ip, 0));
    let entry = Box::leak(Box::new(Entry {
        // SAFETY: all zeroes is a valid `ifaddrs`, with every pointer null.
        head: unsafe { std::mem::zeroed() },
        name: CString::new(found.interface).unwrap_or_default(),
        address: raw(found.ip),
        netmask: raw(netmask),
    }));
    entry.head.ifa_next = next;
    entry.head.ifa_flags = found.flags;
    entry.head.ifa_name = entry.name.as_ptr().cast_mut();
    entry.head.ifa_addr = entry.address.as_mut_ptr().cast();
    entry.head.ifa_netmask = entry.netmask.as_mut_ptr().cast();
    ptr::from_mut(entry).cast()
}
