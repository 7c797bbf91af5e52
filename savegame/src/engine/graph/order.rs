//! An order in which objects can be built.

use crate::schema::Layout;

/// For each place, whether a shared object can have it with nothing around it that could be empty.
pub(super) fn always_there(layout: &Layout) -> Vec<bool> {
    let (mut found, mut waiting) = (vec![false; layout.places.len()], layout.tables().to_vec());
    while let Some(place) = waiting.pop() {
        if !std::mem::replace(&mut found[place as usize], true) && layout.empty_row(place, |_| true).is_none() {
            waiting.extend(layout.children(place));
        }
    }
    found
}

/// Lists `nodes` so that each comes after all that it `needs`, but for links that close a cycle. Also returns the
/// first node that such a link leads to.
pub(super) fn needs_first<Needs: Iterator<Item = usize>>(
    count: usize,
    nodes: impl Iterator<Item = usize>,
    needs: impl Fn(usize) -> Needs,
) -> (Vec<usize>, Option<usize>) {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        Open,
        Listed,
    }
    let (mut marks, mut order, mut stack) = (vec![Mark::New; count], Vec::new(), Vec::new());
    let mut on_cycle = None;
    for start in nodes {
        let mut next = Some(start);
        loop {
            match next.map(|node| (node, marks[node])) {
                Some((node, Mark::New)) => {
                    marks[node] = Mark::Open;
                    stack.push((node, needs(node)));
                }
                Some((node, Mark::Open)) => _ = on_cycle.get_or_insert(node),
                Some((_, Mark::Listed)) | None => {}
            }
            let Some((node, rest)) = stack.last_mut() else { break };
            next = rest.next();
            if next.is_none() {
                marks[*node] = Mark::Listed;
                order.push(*node);
                stack.pop();
            }
        }
    }
    (order, on_cycle)
}
