//! The file tools, the trash and the transfer routes.

mod archives;
mod batch;
mod confinement;
mod crashes;
mod documents;
mod fixture;
mod names;
mod reading;
mod transfers;
mod trash;
mod undo;
mod web;
mod writing;
