// Elements in no order, each as often as it was added.
specification Bag[Element]
  sorts
    Bag[Element]
  constructors
    make: --> Bag[Element];
    add: Bag[Element] Element --> Bag[Element];
  observers
    count: Bag[Element] Element --> int;
    remove: Bag[Element] Element -->? Bag[Element];
    size: Bag[Element] --> int;
  domains
    B: Bag[Element]; E: Element;
    remove(B, E) if count(B, E) > 0;
  axioms
    B: Bag[Element]; E, F: Element;
    add(add(B, E), F) = add(add(B, F), E);
    count(make(), _) = 0;
    count(add(B, E), F) = 1 + count(B, F) when E = F else count(B, F);
    remove(add(B, E), F) = B when E = F else add(remove(B, F), E);
    size(make()) = 0;
    size(add(B, _)) = 1 + size(B);
end specification
