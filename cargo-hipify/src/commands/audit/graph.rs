//! The packages that a build would compile.

use std::collections::{HashMap, HashSet};

use cargo_metadata::{MetadataCommand, Package};
use hipify_compile::did_you_mean;
use hipify_toolkit::{Error, HOST_TRIPLE, Result, metadata};

use crate::cli::AuditArguments;

pub struct Member {
    pub package: Package,
    /// Those that are on.
    pub features: Vec<String>,
}

impl Member {
    /// Whether the package has a feature of this name, and that is off.
    pub fn has_turned_off(&self, feature: &str) -> bool {
        self.package.features.contains_key(feature) && !self.features.iter().any(|on| on == feature)
    }
}

/// Sorted by name.
pub fn members(arguments: &AuditArguments) -> Result<Vec<Member>> {
    let graph = metadata(&command(arguments))?;
    let nodes: HashMap<_, _> = graph.resolve.iter().flat_map(|it| &it.nodes).map(|node| (&node.id, node)).collect();
    let mut pending: Vec<_> = match &arguments.package {
        Some(name) => graph.packages.iter().filter(|it| *it.name == *name).map(|it| &it.id).collect(),
        None => graph.workspace_default_members.iter().collect(),
    };
    if let Some(name) = arguments.package.as_ref().filter(|_| pending.is_empty()) {
        let nearest = did_you_mean(name, graph.packages.iter().map(|it| it.name.as_str()));
        return Err(Error::new(format!("this project has no package `{name}`"), nearest + "`cargo tree` lists them"));
    }
    let (mut seen, mut members) = (HashSet::new(), Vec::new());
    while let Some(id) = pending.pop() {
        if let Some(node) = nodes.get(id).filter(|_| seen.insert(id)) {
            pending.extend(&node.dependencies);
            let features = node.features.iter().map(ToString::to_string).collect();
            members.push(Member { package: graph[id].clone(), features });
        }
    }
    members.sort_by_key(|member| (member.package.name.clone(), member.package.version.clone()));
    Ok(members)
}

fn command(arguments: &AuditArguments) -> MetadataCommand {
    let switches = [
        ("--all-features", arguments.all_features),
        ("--no-default-features", arguments.no_default_features),
        ("--locked", arguments.locked),
        ("--offline", arguments.offline),
    ];
    let mut options = vec![format!("--filter-platform={HOST_TRIPLE}")];
    options.extend(switches.iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| (*flag).to_owned()));
    options.extend(arguments.features.iter().map(|features| format!("--features={features}")));
    options.extend(arguments.manifest_path.iter().map(|path| format!("--manifest-path={path}")));
    let mut command = MetadataCommand::new();
    command.other_options(options);
    command
}
