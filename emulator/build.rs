//! Embeds the runtime's source.

fn main() -> std::io::Result<()> {
    hipify_carry::embed(&["runtime".as_ref()])
}
