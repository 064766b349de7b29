//! Embeds sentences with all-MiniLM-L6-v2 on the GPU, and checks the result against the CPU's.
//!
//! ```sh
//! cargo hipify run --release -- "One sentence." "Another one."
//! ```
//!
//! The model's 90 MB are kept in the folder `MODEL_DIR`, or else in `target/model`.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Error, Result, ensure};
use candle_core::{Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config, DTYPE};
use tokenizers::{PaddingParams, Tokenizer};

const MODEL: &str = "https://huggingface.co/sentence-transformers/all-MiniLM-L6-v2";
const SENTENCES: [&str; 3] = ["The cat sleeps.", "A kitten naps.", "Prices rose in May."];
const TOLERANCE: f32 = 1e-4;

fn main() -> Result<()> {
    let given: Vec<String> = env::args().skip(1).collect();
    let sentences = if given.is_empty() { SENTENCES.map(str::to_owned).to_vec() } else { given };
    let config: Config = serde_json::from_slice(&fs::read(model_file("config.json")?)?)?;
    let weights = model_file("model.safetensors")?;

    let mut tokenizer = Tokenizer::from_file(model_file("tokenizer.json")?).map_err(Error::msg)?;
    let encodings = tokenizer.with_padding(Some(PaddingParams::default())).encode_batch(sentences.clone(), true);
    let encodings = encodings.map_err(Error::msg)?;
    let ids = Tensor::new(Vec::from_iter(encodings.iter().map(|it| it.get_ids().to_vec())), &Device::Cpu)?;
    let mask = Tensor::new(Vec::from_iter(encodings.iter().map(|it| it.get_attention_mask().to_vec())), &Device::Cpu)?;

    let on_gpu = embed(&config, &weights, &ids, &mask, &Device::new_cuda(0)?)?;
    let similarities: Vec<f32> = on_gpu.broadcast_mul(&on_gpu.get(0)?)?.sum(1)?.to_vec1()?;
    for (similarity, sentence) in similarities.iter().zip(&sentences) {
        println!("{similarity:6.3}  {sentence}");
    }
    let on_cpu = embed(&config, &weights, &ids, &mask, &Device::Cpu)?;
    let differences: Vec<f32> = (on_gpu - on_cpu)?.abs()?.flatten_all()?.to_vec1()?;
    let largest = differences.into_iter().max_by(f32::total_cmp).unwrap_or_default();
    println!("largest difference from the CPU: {largest:e}");
    ensure!(largest < TOLERANCE, "the GPU and the CPU disagree");
    Ok(())
}

fn model_file(name: &str) -> Result<PathBuf> {
    let folder = PathBuf::from(env::var_os("MODEL_DIR").unwrap_or("target/model".into()));
    let (path, partial) = (folder.join(name), folder.join("partial"));
    if !path.exists() {
        fs::create_dir_all(&folder)?;
        let mut download = ureq::get(&format!("{MODEL}/resolve/main/{name}")).call()?.into_reader();
        io::copy(&mut download, &mut fs::File::create(&partial)?)?;
        fs::rename(partial, &path)?;
    }
    Ok(path)
}

/// For each sentence, the mean of its tokens' vectors, scaled to length one.
fn embed(config: &Config, weights: &Path, ids: &Tensor, mask: &Tensor, device: &Device) -> Result<Tensor> {
    let model = BertModel::load(VarBuilder::from_buffered_safetensors(fs::read(weights)?, DTYPE, device)?, config)?;
    let (ids, mask) = (ids.to_device(device)?, mask.to_device(device)?);
    let tokens = model.forward(&ids, &ids.zeros_like()?, Some(&mask))?;
    let sums = tokens.broadcast_mul(&mask.to_dtype(DTYPE)?.unsqueeze(2)?)?.sum(1)?;
    Ok(sums.broadcast_div(&sums.sqr()?.sum_keepdim(1)?.sqrt()?)?.to_device(&Device::Cpu)?)
}
