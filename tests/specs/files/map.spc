// A value for each of some keys.
specification Map[Key, Value]
  sorts
    Map[Key, Value]
  constructors
    make: --> Map[Key, Value];
    put: Map[Key, Value] Key Value --> Map[Key, Value];
  observers
    get: Map[Key, Value] Key -->? Value;
    remove: Map[Key, Value] Key --> Map[Key, Value];
    keys: Map[Key, Value] --> Set[Key];
  others
    hasKey: Map[Key, Value] Key;
  domains
    M: Map[Key, Value]; K: Key;
    get(M, K) if hasKey(M, K);
  axioms
    M: Map[Key, Value]; K, L: Key; V, W: Value;
    put(put(M, K, V), L, W) = put(M, L, W) when K = L else put(put(M, L, W), K, V);
    get(put(M, K, V), L) = V when K = L else get(M, L);
    remove(make(), _) = make();
    remove(put(M, K, V), L) = remove(M, L) when K = L else put(remove(M, L), K, V);
    keys(make()) = make();
    keys(put(M, K, _)) = insert(keys(M), K);
    hasKey(M, K) iff contains(keys(M), K);
end specification
