(* Cluster JSON records in which some fields are null or absent. *)
SeedRandom[33];
make[id_, {spend_, visits_}, city_] := <|"id" -> id, "city" -> city,
  "usage" -> <|"spend" -> Round[spend + RandomReal[{-5, 5}], 0.01], "visits" -> visits + RandomInteger[2]|>|>;
source = Join[Table[make[i, {40, 3}, " leeds"], {i, 12}], Table[make[i, {400, 30}, "York "], {i, 13, 24}]];
source[[3, "usage", "spend"]] = Null;
source = MapAt[KeyDrop["visits"], source, {20, "usage"}];
Export["accounts.json", source];

records = Import["accounts.json", "RawJSON"] /. Null -> Missing["NotAvailable"];
flat = KeyUnion[Join[KeyDrop[#, "usage"], #usage] & /@ records];
flat = MapAt[Capitalize@*StringTrim, flat, {All, "city"}];
fields = {"spend", "visits"};
gaps = AssociationMap[Count[flat[[All, #]], _Missing] &, fields];
complete = DeleteMissing[flat, 1, 1];
typical = GroupBy[flat, Key["city"] -> KeyTake[fields], Merge[#, Median@*DeleteMissing] &];
fill[row_] := Association@KeyValueMap[#1 -> If[MissingQ[#2], typical[row["city"], #1], #2] &, row];
filled = fill /@ flat;

labels = ClusteringComponents[Standardize[N@Lookup[filled, fields]], 2, 1];
labelled = MapThread[Append[#1, "segment" -> #2] &, {filled, labels}];
summary = KeySort@GroupBy[labelled, #segment &, <|"n" -> Length[#], "city" -> First@Commonest[#[[All, "city"]]],
  "spend" -> Round@Mean[#[[All, "spend"]]]|> &];
Export["summary.json", KeyMap[ToString, summary]];
Export["labelled.csv", Prepend[Values /@ labelled, Keys@First@labelled]];

check[name_, test_] := Print[If[TrueQ[test], "ok ", "FAIL "], name];
check["gaps", gaps === <|"spend" -> 1, "visits" -> 1|> && Length[complete] === 22];
check["filled", FreeQ[filled, _Missing] && Between[filled[[3, "spend"]], {35, 45}]];
check["segments", Values[summary[[All, "city"]]] === {"Leeds", "York"} && ContainsExactly[labels, {1, 2}]];
check["select", Select[labelled, #segment == 2 &][[All, "id"]] === Range[13, 24]];
check["json", Import["summary.json", "RawJSON"]["2", "n"] === 12];
check["csv", Dimensions[Import["labelled.csv", "HeaderLines" -> 1]] === {24, 5}];
