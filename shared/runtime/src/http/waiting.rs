//! The page that a buyer sees while a provider keeps them waiting, on the way to it or back.

use std::time::Duration;

use domain::language::Language;
use lambda_http::http::StatusCode;

use super::reply::Reply;
use crate::metrics::Metric;

#[derive(Debug, Clone, Copy)]
pub enum Holdup {
    Crowd,
    /// The payment provider refuses the stack, until the operator has mended that.
    NoPayments,
}

const CROWD: [(&str, &str); 9] = [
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

const NO_PAYMENTS: [(&str, &str); 9] = [
    ("en", "The shop cannot take payments just now. Your order is kept while this page is open."),
    ("zh-Hans", "商家暂时无法收款。只要本页保持打开，订单就会为您保留。"),
    ("zh-Hant", "商家暫時無法收款。只要本頁保持開啟，訂單就會為您保留。"),
    ("ja", "現在お支払いを受け付けられません。このページを開いている間、ご注文は確保されます。"),
    ("ko", "지금은 결제를 받을 수 없습니다. 이 페이지를 열어 두시면 주문이 유지됩니다."),
    (
        "de",
        "Zahlungen sind gerade nicht möglich. Ihre Bestellung bleibt, solange diese Seite offen ist.",
    ),
    (
        "fr",
        "Le paiement est indisponible. Votre commande est conservée tant que cette page reste ouverte.",
    ),
    ("es", "Ahora no se puede pagar. Tu pedido se guarda mientras esta página siga abierta."),
    (
        "pt",
        "Não é possível pagar agora. O pedido fica reservado enquanto esta página estiver aberta.",
    ),
];

pub fn waiting_page(holdup: Holdup, reader: &Language, not_before: Duration) -> Reply {
    Metric::ProviderBusy.add(1);
    let texts = match holdup {
        Holdup::Crowd => CROWD,
        Holdup::NoPayments => NO_PAYMENTS,
    };
    let (tag, text) = reader.choose(texts.map(|text| (text.0, text))).unwrap_or(texts[0]);
    let html = format!(
        "<!doctype html><html lang={tag}><meta charset=utf-8><title>{text}</title>\
        <meta name=viewport content='width=device-width'><meta name=color-scheme content='light dark'>\
        <link rel=icon href=data:,><main style='max-width:24rem;margin:30vh auto;text-align:center'>\
        <h1 style='font:1.1rem/1.5 system-ui'>{text}</h1></main>"
    );
    Reply::new(StatusCode::SERVICE_UNAVAILABLE, "text/html; charset=utf-8", html)
        .refreshing(not_before)
}
