mod durability;
mod protocol;
mod tools;
mod workspace;
