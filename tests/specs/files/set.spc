// Elements in no order, each at most once.
specification Set[Element]
  sorts
    Set[Element]
  constructors
    make: --> Set[Element];
    insert: Set[Element] Element --> Set[Element];
  observers
    contains: Set[Element] Element;
    remove: Set[Element] Element --> Set[Element];
    size: Set[Element] --> int;
  axioms
    S, T: Set[Element]; E, F: Element;
    insert(S, E) = S if contains(S, E);
    insert(insert(S, E), F) = insert(insert(S, F), E);
    not contains(make(), _);
    contains(insert(S, E), F) iff E = F or contains(S, F);
    remove(make(), _) = make();
    remove(insert(S, E), F) = remove(S, F) when E = F else insert(remove(S, F), E);
    size(make()) = 0;
    size(insert(S, E)) = size(S) when contains(S, E) else size(S) + 1;
    S = T if size(S) = 0 and size(T) = 0;
end specification
