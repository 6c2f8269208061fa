specification
  sort Integer
  constructors
    zero: Integer --> Integer;
    suc: Integer --> Integer;
    pred: Integer --> Integer;
  observers
    _ < _: Integer Integer;
  axioms
    i, j: Integer;
    zero(_) < suc(zero(_));
    pred(zero(_)) < zero(_);
    pred(i) < j if i < j;
    suc(i) < suc(j) if i < j;
    pred(i) < pred(j) if i < j;
    pred(suc(i)) = i;
    suc(pred(i)) = i;
