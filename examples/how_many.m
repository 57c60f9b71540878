(* Compare counts by silhouette, then label the rows and save them. Writes labelled.csv. *)
table = Import[FileNameJoin[{DirectoryName[$InputFileName], "data", "penguins.csv"}]];
birds = Select[Rest[table], VectorQ[#[[3 ;; 6]], NumberQ] &];
measures = Standardize[N[birds[[All, 3 ;; 6]]]];

labels[k_] := labels[k] = ClusteringComponents[measures, k, 1, Method -> "KMeans"];
silhouettes = AssociationMap[ClusteringMeasurements[measures -> labels[#], "Silhouette"] &, Range[2, 4]];
KeyValueMap[Print["k = ", #1, ": silhouette ", NumberForm[#2, {3, 2}]] &, silhouettes];

best = First[Keys[TakeLargest[silhouettes, 1]]];
Export["labelled.csv", Prepend[MapThread[Append, {birds, labels[best]}], Append[First[table], "cluster"]]];
Print["Saved ", Length[birds], " rows with ", best, " labels."];
