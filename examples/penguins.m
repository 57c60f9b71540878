(* Find the species of penguin from their measurements alone, and compare with the recorded species. *)
table = Import[FileNameJoin[{DirectoryName[$InputFileName], "data", "penguins.csv"}]];
birds = Select[Rest[table], VectorQ[#[[3 ;; 6]], NumberQ] &];
measures = Standardize[N[birds[[All, 3 ;; 6]]]];

clusters = FindClusters[measures -> birds, 3];

describe[cluster_] := Join[
  <|"birds" -> Length[cluster]|>,
  AssociationThread[{"bill mm", "flipper mm", "mass g"}, Round[Mean[cluster[[All, {3, 5, 6}]]]]],
  <|"species" -> StringRiffle[KeyValueMap[StringTemplate["`2` `1`"], ReverseSort[Counts[cluster[[All, 1]]]]], ", "]|>];
Print[TableForm[describe /@ clusters]];
