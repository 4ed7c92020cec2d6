"""Names the languages that have a stop list, by ISO 639-1 code."""

from noc_core.errors import InputError

NO_LANGUAGE = "none"

LANGUAGE_NAMES = {
    "af": "Afrikaans", "ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "br": "Breton",
    "ca": "Catalan", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek",
    "en": "English", "eo": "Esperanto", "es": "Spanish", "et": "Estonian", "eu": "Basque",
    "fa": "Persian", "fi": "Finnish", "fr": "French", "ga": "Irish", "gl": "Galician",
    "gu": "Gujarati", "ha": "Hausa", "he": "Hebrew", "hi": "Hindi", "hr": "Croatian",
    "hu": "Hungarian", "hy": "Armenian", "id": "Indonesian", "it": "Italian", "ja": "Japanese",
    "ko": "Korean", "ku": "Kurdish", "la": "Latin", "lt": "Lithuanian", "lv": "Latvian",
    "mr": "Marathi", "ms": "Malay", "nl": "Dutch", "no": "Norwegian", "pl": "Polish",
    "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sk": "Slovak", "sl": "Slovenian",
    "so": "Somali", "st": "Sotho", "sv": "Swedish", "sw": "Swahili", "th": "Thai",
    "tl": "Tagalog", "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese",
    "yo": "Yoruba", "zh": "Chinese", "zu": "Zulu",
}  # fmt: skip


def language_codes(languages: str) -> list[str]:
    """Reads codes, locales such as pt-BR and English names between commas, and leaves out `none`."""
    known = {spelling: code for code, name in LANGUAGE_NAMES.items() for spelling in (code, name.lower())}
    codes = []
    for language in languages.split(","):
        wanted = language.strip().lower().replace("_", "-").partition("-")[0]
        if wanted in known:
            codes.append(known[wanted])
        elif wanted != NO_LANGUAGE:
            choices = ", ".join(f"{code} ({name})" for code, name in LANGUAGE_NAMES.items())
            raise InputError(
                f"Unknown --language {language!r}. Give your own list with --stop-words FILE, "
                f"or choose from: {NO_LANGUAGE}, {choices}."
            )
    return list(dict.fromkeys(codes))
