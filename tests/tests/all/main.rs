//! Every test of the whole product, as one binary. Those that take a `world` run on the simulated
//! AWS, where waiting costs nothing; the others run real processes on loopback.

mod beacon;
mod binaries;
mod block_list;
mod blocking;
mod caches;
mod challenge;
mod commands;
mod contract;
mod deployed;
mod dev;
mod door;
mod eligibility;
mod entries;
mod events;
mod export;
mod identity;
mod interruptions;
mod limits;
mod modules;
mod openapi;
mod operator;
mod payments;
mod rehearsal;
mod report;
mod rights;
mod sale_file;
mod serving;
mod simulation;
mod stock;
mod stored_format;
mod storefront;
mod support;
mod support_desk;
mod template;
mod verify;
