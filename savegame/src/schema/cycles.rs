//! Which shapes contain themselves.

use super::shape::{FIRST_COMPOSITE, Schema, ShapeId};

/// The strongly connected components of a schema that have a cycle.
pub(super) struct Cycles(Vec<Option<u32>>);

impl Cycles {
    pub(super) fn find(schema: &Schema) -> Self {
        let count = schema.composites.len();
        let children = |index: usize| {
            let ids = schema.composites[index].children.iter();
            ids.filter_map(|id| id.checked_sub(FIRST_COMPOSITE)).map(|child| child as usize)
        };
        // Shapes are numbered parents first, so most schemas have no edge that could close a cycle.
        if (0..count).all(|index| children(index).all(|child| child > index)) {
            return Self(Vec::new());
        }

        Self(components(count, children))
    }

    /// Equal for shapes that contain each other, and `None` for one that does not contain itself.
    pub(super) fn of(&self, shape: ShapeId) -> Option<u32> {
        *self.0.get(shape.checked_sub(FIRST_COMPOSITE)? as usize)?
    }
}

/// For each node of a graph, a number that is equal for those that lead to each other, or `None` if it is on no cycle.
/// This is Kosaraju's algorithm, without recursion, since a graph can be arbitrarily deep.
pub(crate) fn components<Children: Iterator<Item = usize>>(
    count: usize,
    children: impl Fn(usize) -> Children,
) -> Vec<Option<u32>> {
    let mut parents = vec![Vec::new(); count];
    let mut seen = vec![false; count];
    let mut finished = Vec::with_capacity(count);
    for start in 0..count {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        let mut stack = vec![(start, children(start))];
        while let Some((index, rest)) = stack.last_mut() {
            let index = *index;
            let Some(child) = rest.next() else {
                finished.push(index);
                stack.pop();
                continue;
            };
            parents[child].push(index);
            if !std::mem::replace(&mut seen[child], true) {
                stack.push((child, children(child)));
            }
        }
    }

    let mut component = vec![None; count];
    let mut cyclic = vec![false; count];
    for &leader in finished.iter().rev() {
        let mut stack = vec![leader];
        while let Some(index) = stack.pop() {
            match component[index] {
                None => {
                    component[index] = Some(leader as u32);
                    stack.extend(&parents[index]);
                }
                Some(known) => cyclic[leader] |= known == leader as u32,
            }
        }
    }
    component.into_iter().map(|leader| leader.filter(|&leader| cyclic[leader as usize])).collect()
}
