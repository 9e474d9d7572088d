mod audit_log;
mod claude;
mod harmless;
mod join;
mod journal;
mod privacy;
mod usage;
