mod pairing;
mod ports;
mod sessions;
