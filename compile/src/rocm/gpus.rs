//! The AMD GPUs of this machine, as the kernel reports them.

use std::{env, fs, path::Path};

const TOPOLOGY: &str = "/sys/class/kfd/kfd/topology/nodes";

/// The gfx target of each GPU that a ROCm program would see, in its order.
pub fn gpus_present() -> Vec<String> {
    let visible = env::var("ROCR_VISIBLE_DEVICES").ok();
    let overridden = env::var("HSA_OVERRIDE_GFX_VERSION").ok();
    read(TOPOLOGY.as_ref(), visible.as_deref(), overridden.as_deref())
}

struct Gpu {
    gfx: String,
    uuid: String,
}

fn read(topology: &Path, visible: Option<&str>, overridden: Option<&str>) -> Vec<String> {
    let nodes = (0..).map(|node| topology.join(node.to_string())).take_while(|node| node.exists());
    // A container cannot read the nodes of the GPUs that it was not given.
    let gpus: Vec<_> = nodes.filter_map(|node| parse(&fs::read_to_string(node.join("properties")).ok()?)).collect();
    let chosen: Vec<_> = match visible {
        Some(list) => list.split(',').map_while(|item| choose(&gpus, item.trim())).collect(),
        None => gpus.iter().collect(),
    };
    let overridden = overridden.and_then(|version| {
        let numbers: Vec<_> = version.split('.').map_while(|number| number.parse().ok()).collect();
        numbers.try_into().ok().map(name)
    });
    chosen.into_iter().map(|gpu| overridden.as_ref().unwrap_or(&gpu.gfx).clone()).collect()
}

fn parse(properties: &str) -> Option<Gpu> {
    let property = |name| properties.lines().find_map(|line| line.strip_prefix(name)?.trim().parse::<u64>().ok());
    // A CPU is a node too, with version 0.
    let version = property("gfx_target_version ").filter(|version| *version != 0)?;
    let uuid = format!("gpu-{:016x}", property("unique_id ").unwrap_or(0));
    Some(Gpu { gfx: name([version / 10_000, version / 100 % 100, version % 100]), uuid })
}

fn name([major, minor, stepping]: [u64; 3]) -> String {
    format!("gfx{major}{minor:x}{stepping:x}")
}

fn choose<'a>(gpus: &'a [Gpu], item: &str) -> Option<&'a Gpu> {
    match item.parse::<usize>() {
        Ok(index) => gpus.get(index),
        Err(_) => gpus.iter().find(|gpu| item.len() > "gpu-".len() && gpu.uuid.starts_with(&item.to_lowercase())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gpus_are_named_and_filtered_as_rocm_does() {
        let topology = tempfile::tempdir().unwrap();
        for (node, version) in [0, 90010, 110003].into_iter().enumerate() {
            let folder = topology.path().join(node.to_string());
            fs::create_dir(&folder).unwrap();
            fs::write(folder.join("properties"), format!("gfx_target_version {version}\nunique_id {node}\n")).unwrap();
        }
        let read = |visible, overridden| read(topology.path(), visible, overridden).join(" ");
        assert_eq!(read(None, None), "gfx90a gfx1103");
        assert_eq!(read(Some("1,0"), None), "gfx1103 gfx90a");
        assert_eq!(read(Some("GPU-0000000000000002,7,0"), None), "gfx1103");
        assert_eq!(read(Some(""), None), "");
        assert_eq!(read(Some("1"), Some("11.0.0")), "gfx1100");
    }
}
