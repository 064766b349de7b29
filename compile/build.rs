fn main() -> std::io::Result<()> {
    hipify_carry::embed(&["include".as_ref()])?;
    hipify_carry::export_digest(&["src".as_ref()])
}
