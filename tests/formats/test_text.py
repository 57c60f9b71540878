import pytest

from tests.language import Run


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1252", "Orléans Nîmes Besançon Sète Béziers"),
        ("cp1250", "Łódź Kraków Gdańsk Poznań Wrocław"),
        ("cp1250", "Plzeň Budějovice Děčín Třebíč"),
        ("cp1253", "Αθήνα Θεσσαλονίκη Πάτρα Ηράκλειο"),
        ("cp1254", "İstanbul İzmir Eskişehir Muğla Diyarbakır"),
        ("cp1251", "Москва Казань Самара Воронеж"),
    ],
)
def test_a_code_page_is_found_and_any_but_the_usual_one_is_named(tmp_path, encoding, towns):
    path = tmp_path / "towns.txt"
    path.write_text(towns.replace(" ", "\n"), encoding=encoding)
    run = Run('StringRiffle[Import[path, "Lines"]]', path=str(path))
    assert run.value == towns
    assert [encoding in message.text for message in run.messages] == ([] if encoding == "cp1252" else [True])
