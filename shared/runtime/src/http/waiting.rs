//! The page that a buyer sees while a provider keeps them waiting, on the way to it or back.

use std::time::Duration;

use domain::language::Language;
use lambda_http::http::StatusCode;

use super::reply::Reply;
use crate::metrics::Metric;

const TEXTS: [(&str, &str); 9] = [
    ("en", "It is very busy. This page goes on by itself, so please keep it open."),
    ("zh-Hans", "当前人数较多，本页会自动继续，请勿关闭。"),
    ("zh-Hant", "目前人數較多，本頁會自動繼續，請勿關閉。"),
    ("ja", "ただいま混み合っています。自動で先へ進みますので、このままお待ちください。"),
    ("ko", "접속자가 많습니다. 자동으로 진행되니 페이지를 닫지 마세요."),
    (
        "de",
        "Der Andrang ist groß. Es geht von selbst weiter, bitte lassen Sie diese Seite geöffnet.",
    ),
    ("fr", "L’affluence est forte. Gardez cette page ouverte, elle continuera d’elle-même."),
    ("es", "Hay mucha demanda. Deja esta página abierta: continuará sola."),
    ("pt", "A procura está alta. Mantenha esta página aberta: ela continuará sozinha."),
];

pub fn waiting_page(reader: &Language, not_before: Duration) -> Reply {
    Metric::ProviderBusy.add(1);
    let (tag, text) = reader.choose(TEXTS.map(|text| (text.0, text))).unwrap_or(TEXTS[0]);
    let html = format!(
        "<!doctype html><html lang={tag}><meta charset=utf-8><title>{text}</title>\
        <meta name=viewport content='width=device-width'><meta name=color-scheme content='light dark'>\
        <link rel=icon href=data:,><main style='max-width:24rem;margin:30vh auto;text-align:center'>\
        <h1 style='font:1.1rem/1.5 system-ui'>{text}</h1></main>"
    );
    Reply::new(StatusCode::SERVICE_UNAVAILABLE, "text/html; charset=utf-8", html)
        .refreshing(not_before)
}
