// Elements at the indices from 0 up.
specification List[Element]
  sorts
    List[Element]
  constructors
    make: --> List[Element];
    append: List[Element] Element --> List[Element];
  observers
    get: List[Element] int -->? Element;
    set: List[Element] int Element -->? List[Element];
    remove: List[Element] int -->? List[Element];
    size: List[Element] --> int;
  domains
    L: List[Element]; I: int; E: Element;
    get(L, I), set(L, I, E), remove(L, I) if 0 <= I and I < size(L);
  axioms
    L: List[Element]; I: int; E, F: Element;
    get(append(L, E), I) = E when I = size(L) else get(L, I);
    set(append(L, E), I, F) = append(L, F) when I = size(L) else append(set(L, I, F), E);
    remove(append(L, E), I) = L when I = size(L) else append(remove(L, I), E);
    size(make()) = 0;
    size(append(L, _)) = size(L) + 1;
end specification
