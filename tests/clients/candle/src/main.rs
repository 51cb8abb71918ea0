//! Embeds sentences with the BERT model in a folder, on Candle's CPU device and on its CUDA device.

use std::{env, fs, path::Path};

use anyhow::{Error, Result};
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::BertModel;
use tokenizers::Tokenizer;

fn embed(folder: &Path, sentences: &[String], device: &Device) -> Result<Vec<Vec<f32>>> {
    let mut tokenizer = Tokenizer::from_file(folder.join("tokenizer.json")).map_err(Error::msg)?;
    tokenizer.with_padding(None);
    let weights = fs::read(folder.join("model.safetensors"))?;
    let model = BertModel::load(
        VarBuilder::from_buffered_safetensors(weights, DType::F32, device)?,
        &serde_json::from_slice(&fs::read(folder.join("config.json"))?)?,
    )?;
    let embed_one = |sentence: &String| {
        let tokens = tokenizer.encode(sentence.as_str(), true).map_err(Error::msg)?;
        let ids = Tensor::new(tokens.get_ids(), device)?.unsqueeze(0)?;
        let states = model.forward(&ids, &ids.zeros_like()?, None)?;
        Ok(states.mean(1)?.squeeze(0)?.to_vec1()?)
    };
    sentences.iter().map(embed_one).collect()
}

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().collect();
    let (folder, sentences) = (Path::new(&arguments[1]), &arguments[2..]);
    let both =
        [embed(folder, sentences, &Device::Cpu)?, embed(folder, sentences, &Device::new_cuda(0)?)?];
    println!("{}", serde_json::to_string(&both)?);
    Ok(())
}
