// First in, first out. It uses the sort of the bag.
specification Queue[Element]
  sorts
    Queue[Element]
  constructors
    make: --> Queue[Element];
    enqueue: Queue[Element] Element --> Queue[Element];
  observers
    front: Queue[Element] -->? Element;
    dequeue: Queue[Element] -->? Queue[Element];
    size: Queue[Element] --> int;
    elements: Queue[Element] --> Bag[Element];
  domains
    Q: Queue[Element];
    front(Q), dequeue(Q) if size(Q) > 0;
  axioms
    Q: Queue[Element]; E: Element;
    front(enqueue(Q, E)) = E when size(Q) = 0 else front(Q);
    dequeue(enqueue(Q, E)) = Q when size(Q) = 0 else enqueue(dequeue(Q), E);
    size(make()) = 0;
    size(enqueue(Q, _)) = 1 + size(Q);
    elements(make()) = make();
    elements(enqueue(Q, E)) = add(elements(Q), E);
    elements(dequeue(Q)) = remove(elements(Q), front(Q));
end specification
