"""Links actions by what they read and produce, and orders them."""
