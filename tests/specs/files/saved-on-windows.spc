// EspecificaÃ§Ã£o, e em Latin-1: operações
// Last in, first out.
specification Stack[Element]
	sorts
		Stack[Element]
	constructors
		make: --> Stack[Element];
		push: Stack[Element] Element --> Stack[Element];
	observers
		top: Stack[Element] -->? Element;
		pop: Stack[Element] -->? Stack[Element];
		size: Stack[Element] --> int;
	others
		isEmpty: Stack[Element];
	domains
		S: Stack[Element];
		top(S), pop(S) if not isEmpty(S);
	axioms
		S: Stack[Element]; E: Element;
		top(push(_, E)) = E;
		pop(push(S, _)) = S;
		size(make()) = 0;
		size(push(S, _)) = 1 + size(S);
		isEmpty(S) iff size(S) = 0;
end specification
