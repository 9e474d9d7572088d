mod ls;
mod mermaid;
mod render;
