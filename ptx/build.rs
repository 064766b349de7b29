fn main() -> std::io::Result<()> {
    hipify_carry::export_digest(&["src".as_ref()])
}
