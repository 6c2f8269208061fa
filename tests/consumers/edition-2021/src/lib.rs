#![cfg(test)]

#[path = "../../corpus.rs"]
mod corpus;
