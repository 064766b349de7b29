//! The attributes of functions, which they share in numbered groups.

use std::collections::HashMap;

use super::{Function, Module, text};

impl Module<'_> {
    fn attributes<'m>(&'m self, function: &Function) -> impl Iterator<Item = &'m str> + use<'m> {
        let group = text::names(&function.header, b'#').next().and_then(|group| self.definition(group));
        text::split(group.unwrap_or_default().trim_start_matches('{'), b' ')
    }

    pub fn has_attribute(&self, function: &Function, name: &str) -> bool {
        self.attributes(function).any(|attribute| attribute == name)
    }

    /// Makes the optimiser inline the functions that `is_chosen`, even against their own wish.
    pub fn force_inlining(&mut self, is_chosen: impl Fn(&Function) -> bool) {
        let numbers = self
            .lines
            .iter()
            .filter_map(|(_, line)| line.strip_prefix("attributes #")?.split(' ').next()?.parse().ok());
        let first_free = numbers.max().map_or(0, |number: usize| number + 1);
        let mut groups = HashMap::new();
        for index in 0..self.functions.len() {
            let function = &self.functions[index];
            let span = text::name_spans(&function.header, b'#').next();
            let Some(span) = span.filter(|_| is_chosen(function) && !function.is_kernel()) else { continue };
            let kept =
                self.attributes(function).filter(|name| !matches!(*name, "noinline" | "optnone" | "alwaysinline"));
            let (attributes, next) = (kept.collect::<Vec<_>>().join(" "), first_free + groups.len());
            let number = *groups.entry(attributes.clone()).or_insert(next);
            if number == next {
                self.add_line(format!("attributes #{number} = {{ alwaysinline {attributes} }}"));
            }
            self.functions[index].header.to_mut().replace_range(span, &format!("#{number}"));
        }
    }

    /// The optimiser notes which registers and inputs each function can do without. New code may need them.
    pub fn forget_unused_inputs(&mut self) {
        let is_note = |word: &&str| word.starts_with("\"amdgpu-no-") || word.starts_with("\"amdgpu-agpr-alloc\"");
        for (_, line) in self.lines.iter_mut().filter(|(_, line)| line.starts_with("attributes ")) {
            *line = line.split(' ').filter(|word| !is_note(word)).collect::<Vec<_>>().join(" ").into();
        }
    }
}
