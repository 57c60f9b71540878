(* Reduce a picture to a palette of four colours. *)
SeedRandom[12];
inks = {Red, Darker[Green], RGBColor["#2040c0"], Lighter[Yellow, 0.5]};
layout = ArrayFlatten[Map[ConstantArray[#, {8, 8}] &, {{1, 2}, {3, 4}}, {2}]];
picture = Map[Clip[List @@ inks[[#]] + RandomReal[{-0.04, 0.04}, 3], {0., 1.}] &, layout, {2}];
{height, width} = Most@Dimensions[picture];
pixels = Flatten[picture, 1];

palette = Mean /@ FindClusters[pixels, 4, Method -> "KMeans"];
closest = Nearest[palette -> "Index"];
indexed = Partition[First /@ closest /@ pixels, width];
error = RootMeanSquare[Flatten[Map[palette[[#]] &, indexed, {2}] - picture]];
hex[rgb_] := "#" <> ToUpperCase[StringJoin[IntegerString[Round[255 rgb], 16, 2]]];
shares = ReverseSort[Counts[Flatten[indexed]]]/(height width);
swatches = Graphics[MapIndexed[{RGBColor @@ #1, EdgeForm[Black], Rectangle[{First[#2], 0}]} &, palette]];
Export["palette.png", GraphicsRow[{ArrayPlot[indexed, ColorRules -> Thread[Range[4] -> RGBColor @@@ palette]], swatches}]];

check[name_, test_] := Print[If[TrueQ[test], "ok ", "FAIL "], name];
check["regions", indexed === layout];
check["palette", Max[MapThread[ColorDistance, {RGBColor @@@ palette, inks}]] < 0.05];
check["error", error < 0.03];
check["hex", AllTrue[hex /@ palette, StringMatchQ["#" ~~ Repeated[HexadecimalCharacter, {6}]]]];
check["shares", Values[shares] === ConstantArray[1/4, 4] && Entropy[2, Flatten[indexed]] == 2];
check["plot", FileExistsQ["palette.png"]];
