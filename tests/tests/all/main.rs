//! Every test of the whole product, as one binary. Those that take a `world` run on the simulated
//! AWS, where waiting costs nothing; the others run real processes on loopback.

mod binaries;
mod caches;
mod commands;
mod contract;
mod deployed;
mod dev;
mod events;
mod export;
mod limits;
mod line;
mod openapi;
mod operator;
mod payments;
mod rehearsal;
mod sale_file;
mod simulation;
mod stock;
mod stored_format;
mod storefront;
mod support;
mod template;
