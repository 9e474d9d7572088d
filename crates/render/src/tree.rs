//! Lays a session's steps out as a tree. Nothing here recurses: a chain can be 20,000 steps deep.

use tracer_insight::{Link, Part, Session};
use tracer_model::StepIndex;

/// A nested tree must leave this many columns for text.
const TEXT_COLUMNS: usize = 44;
const NESTING: usize = 4;

/// A step, with the margin of its first line and that of the lines below it.
pub(crate) struct Row<Step = StepIndex> {
    pub step: Step,
    pub head: String,
    pub body: String,
}

struct Forest {
    roots: Vec<usize>,
    /// By a step's position within the part, as are the rest.
    children: Vec<Vec<usize>>,
    /// Each step with all that follow from it.
    sizes: Vec<usize>,
    depth: usize,
}

/// Every step of the part, once.
pub(crate) fn rows(session: &Session, part: &Part, width: usize) -> Vec<Row> {
    let first = part.steps.start;
    let forest = Forest::new(&session.links[part.steps.clone()].raw, first);
    let fits = (forest.depth + 1) * NESTING + TEXT_COLUMNS <= width.max(60);
    let rows = if fits { forest.nested() } else { forest.compact() };
    rows.into_iter()
        .map(|Row { step, head, body }| Row { step: first + step, head, body })
        .collect()
}

impl Forest {
    fn new(links: &[Link], first: StepIndex) -> Self {
        let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); links.len()]);
        for (step, link) in links.iter().enumerate() {
            match link {
                Link::Parent(parent) => children[(*parent - first).index()].push(step),
                _ => roots.push(step),
            }
        }
        let mut by_level: Vec<(usize, usize)> = roots.iter().map(|root| (*root, 0)).collect();
        let mut next = 0;
        while let Some(&(step, depth)) = by_level.get(next) {
            by_level.extend(children[step].iter().map(|child| (*child, depth + 1)));
            next += 1;
        }
        let mut sizes = vec![1; links.len()];
        for (step, _) in by_level.iter().rev() {
            sizes[*step] += children[*step].iter().map(|child| sizes[*child]).sum::<usize>();
        }
        Self { roots, children, sizes, depth: by_level.last().map_or(0, |(_, depth)| *depth) }
    }

    fn nested(&self) -> Vec<Row<usize>> {
        let below = |steps: &[usize], margin: &str| -> Vec<Row<usize>> {
            let row = |(from_last, step): (usize, &usize)| {
                let (head, body) =
                    if from_last == 0 { ("└── ", "    ") } else { ("├── ", "│   ") };
                Row { step: *step, head: [margin, head].concat(), body: [margin, body].concat() }
            };
            steps.iter().rev().enumerate().map(row).collect()
        };
        let (mut rows, mut waiting) = (Vec::new(), below(&self.roots, ""));
        while let Some(row) = waiting.pop() {
            waiting.extend(below(&self.children[row.step], &row.body));
            rows.push(row);
        }
        rows
    }

    /// The largest branch of each step goes on in its column, and the others stand beside it. So no
    /// step is indented more often than the logarithm of their number.
    fn compact(&self) -> Vec<Row<usize>> {
        let mut rows = Vec::new();
        let mut waiting: Vec<_> =
            self.roots.iter().rev().map(|root| (*root, String::new(), String::new())).collect();
        while let Some((step, joint, margin)) = waiting.pop() {
            let children = &self.children[step];
            let main = children.iter().max_by_key(|child| self.sizes[**child]);
            let body = margin.clone() + if main.is_some() { "│ " } else { "  " };
            waiting.extend(main.map(|main| (*main, margin.clone(), margin.clone())));
            let others = children.iter().rev().filter(|child| Some(*child) != main);
            waiting.extend(others.map(|child| (*child, format!("{margin}├─"), body.clone())));
            rows.push(Row { step, head: joint + "● ", body });
        }
        rows
    }
}
