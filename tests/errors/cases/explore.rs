use frame_assert::explore;

fn main() {
    explore!([items.push(_)]);
    explore!(items = vec![0]);
    explore!(items = vec![0], []);
    explore!(items = vec![0], [items.push(_) items.pop()]);
    explore!(items = vec![0], [items.pop()], runs = 3);
}
