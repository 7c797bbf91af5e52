//! An order in which objects can be built.

/// Lists `nodes` so that each comes after all that it `needs`, or returns a node on a cycle.
pub(super) fn needs_first<Needs: Iterator<Item = usize>>(
    count: usize,
    nodes: impl Iterator<Item = usize>,
    needs: impl Fn(usize) -> Needs,
) -> Result<Vec<usize>, usize> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        Open,
        Listed,
    }
    let (mut marks, mut order, mut stack) = (vec![Mark::New; count], Vec::new(), Vec::new());
    for start in nodes {
        let mut next = Some(start);
        loop {
            match next.map(|node| (node, marks[node])) {
                Some((node, Mark::New)) => {
                    marks[node] = Mark::Open;
                    stack.push((node, needs(node)));
                }
                Some((node, Mark::Open)) => return Err(node),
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
    Ok(order)
}
