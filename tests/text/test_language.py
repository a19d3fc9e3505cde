import pytest

from whenabouts.text.language import seems_foreign


@pytest.mark.parametrize(
    "text",
    [
        "Die Fabrik wurde am Freitag geschlossen, nachdem ein Rohr geplatzt war.",
        "L'usine a fermé vendredi après la rupture d'un tuyau.",
        "La fábrica cerró el viernes tras la rotura de una tubería.",
        "La fabbrica ha chiuso venerdì dopo la rottura di un tubo.",
        "De fabriek is vrijdag gesloten nadat een leiding was gesprongen in het gebouw.",
        "Fabryka została zamknięta w piątek po pęknięciu rury.",
        "Завод закрылся в пятницу.",
        "工厂于周五关闭。",
    ],
)
@pytest.mark.parametrize("repeats", [1, 1000])
def test_other_languages_warn(text, repeats):
    assert seems_foreign(f"{text} " * repeats)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "2024-03-05 09:30",
        "Rain.",
        "02:14 db-1 failover started\n02:31 db-2 promoted",
        "Ursula von der Leyen met José de la Cruz at the café, and they talked.",
        "The sign said 工厂, which means a factory.",
    ],
)
def test_english_with_names_and_logs_does_not(text):
    assert not seems_foreign(text)
