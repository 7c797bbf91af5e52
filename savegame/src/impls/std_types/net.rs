//! Network addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};

use crate::impls::proxies::stored_as;

mod stored {
    use std::net::{self, Ipv4Addr, Ipv6Addr};

    crate::impls::proxies::stand_ins! {
        pub enum IpAddr { V4(Ipv4Addr), V6(Ipv6Addr) }
        pub struct SocketAddrV4 { pub ip: Ipv4Addr, pub port: u16 }
        pub struct SocketAddrV6 { pub ip: Ipv6Addr, pub port: u16, pub flowinfo: u32, pub scope_id: u32 }
        pub enum SocketAddr { V4(net::SocketAddrV4), V6(net::SocketAddrV6) }
    }
}

stored_as!(Ipv4Addr as [u8; 4], |ip| ip.octets(), |octets| octets.into());
stored_as!(Ipv6Addr as [u8; 16], |ip| ip.octets(), |octets| octets.into());

stored_as!(
    SocketAddrV4 as stored::SocketAddrV4,
    |address| stored::SocketAddrV4 { ip: *address.ip(), port: address.port() },
    |address| Self::new(address.ip, address.port),
);

stored_as!(
    SocketAddrV6 as stored::SocketAddrV6,
    |address| stored::SocketAddrV6 {
        ip: *address.ip(),
        port: address.port(),
        flowinfo: address.flowinfo(),
        scope_id: address.scope_id(),
    },
    |address| Self::new(address.ip, address.port, address.flowinfo, address.scope_id),
);

macro_rules! either_version {
    ($($Address:ident),*) => {$(
        stored_as!(
            $Address as stored::$Address,
            |address| match *address {
                $Address::V4(address) => stored::$Address::V4(address),
                $Address::V6(address) => stored::$Address::V6(address),
            },
            |address| match address {
                stored::$Address::V4(address) => Self::V4(address),
                stored::$Address::V6(address) => Self::V6(address),
            },
        );
    )*};
}

either_version!(IpAddr, SocketAddr);
