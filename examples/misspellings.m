(* Group the spellings of each town, and map new ones to the commonest. *)
typed = {"Edinburgh", "Glasgow", "Edinburg", "Aberdeen", "Glasgo", "Edinburgh", "Aberdene", "Glasgow", "Edimburgh",
  "Aberdeen", "Glascow"};

groups = FindClusters[typed, 3];
proper = First[Commonest[#]] & /@ groups;
MapThread[Print[#1, ": ", StringRiffle[Complement[#2, {#1}], ", "]] &, {proper, groups}];

correct = Nearest[proper];
Print[Row[{#, " -> ", First[correct[#]]}]] & /@ {"Aberdin", "Edinbrugh"};
