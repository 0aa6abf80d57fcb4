//! Executes shader tests on a Vulkan driver.

fn main() {}
