//! The file tools, the trash and the transfer routes.

mod confinement;
mod crashes;
mod fixture;
mod reading;
mod transfers;
mod trash;
mod web;
mod writing;
