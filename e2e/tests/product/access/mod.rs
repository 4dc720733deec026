mod owner;
mod pairing;
mod ports;
mod sessions;
