//! Serves the page and passes its requests to the game. All waiting, reading and writing happens on this side.

use crate::protocol::{LONGEST_COMPARISON, LONGEST_REQUEST, Reply, Request, envelope, too_long};
use crate::session::Desk;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::{Method, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;
use tokio::sync::oneshot;
use tokio::time::timeout;

/// How long a request waits for the game to take it.
const GAME_TIMEOUT: Duration = Duration::from_secs(3);
/// How long a client may take over the head of a request, and then over its body.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(30);
const MOST_WAITING: usize = 256;

/// The page may use nothing but what is served here, and no other page may frame it.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! files {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files! {
    "index.html" "icon.svg" "style.css"
    "api.js" "detail.js" "dom.js" "entities.js" "graph.js" "heartbeat.js" "list.js" "main.js" "memory.js" "resources.js"
    "saves.js" "schedule.js" "time.js" "values.js"
    "vendor/dagre.min.js" "vendor/dagre.LICENSE"
    "vendor/preact.umd.js" "vendor/hooks.umd.js" "vendor/preact.LICENSE"
    "vendor/uPlot.iife.min.js" "vendor/uPlot.min.css" "vendor/uPlot.LICENSE"
};

/// A request on its way to the game.
pub struct Job {
    request: Request,
    /// Set by the game when it starts on it, or by the server when it gives up. The second to come does nothing.
    is_claimed: Arc<AtomicBool>,
    reply: oneshot::Sender<Reply>,
}

impl Job {
    pub fn run(self, answer: impl FnOnce(Request) -> Reply) {
        if !self.reply.is_closed() && !self.is_claimed.swap(true, SeqCst) {
            _ = self.reply.send(answer(self.request));
        }
    }
}

pub struct Server {
    pub address: SocketAddr,
    pub jobs: mpsc::Receiver<Job>,
    /// Dropping the sender stops the thread.
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    pub fn start(port: u16, desk: Arc<Desk>) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            let advice = "pass another port to `serve`, or 0 for any free one";
            io::Error::new(error.kind(), format!("the inspector cannot listen on port {port}: {error}; {advice}"))
        })?;
        listener.set_nonblocking(true)?;
        let (address, (queue, jobs)) = (listener.local_addr()?, mpsc::sync_channel(MOST_WAITING));
        let (started, has_started) = mpsc::channel();
        let (stop, stopped) = oneshot::channel();
        // The runtime is made and dropped on its own thread, since the game may be within another.
        let serve = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_io().enable_time().build();
            let listening = runtime.and_then(|runtime| {
                let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
                runtime.spawn(accept(listener, Arc::new(Site { desk, queue })));
                _ = started.send(Ok(()));
                _ = runtime.block_on(stopped);
                runtime.shutdown_background();
                Ok(())
            });
            _ = started.send(listening);
        };
        let thread = std::thread::Builder::new().name("ecs-inspect".into()).spawn(serve)?;
        has_started.recv().map_err(io::Error::other)??;
        Ok(Self { address, jobs, running: Some((stop, thread)) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

struct Site {
    desk: Arc<Desk>,
    queue: mpsc::SyncSender<Job>,
}

async fn accept(listener: tokio::net::TcpListener, site: Arc<Site>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // The process may be out of file handles for now.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        _ = stream.set_nodelay(true);
        let site = site.clone();
        let service = hyper::service::service_fn(move |request| respond(site.clone(), request));
        let mut http = hyper::server::conn::http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(CLIENT_TIMEOUT);
        tokio::spawn(http.serve_connection(TokioIo::new(stream), service));
    }
}

type Refusal = (StatusCode, String);

async fn respond(
    site: Arc<Site>,
    request: hyper::Request<Incoming>,
) -> Result<hyper::Response<Full<Bytes>>, Infallible> {
    let (status, (kind, body)) = match route(site, request).await {
        Ok(content) => (StatusCode::OK, content),
        Err((status, cause)) => (status, ("application/json", envelope(Err(cause)).into())),
    };
    let mut response = hyper::Response::new(Full::new(body));
    *response.status_mut() = status;
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    Ok(response)
}

/// Another site's page either sends its own `Origin`, or has pointed its own name here and sends that as the `Host`.
/// The port is free, so that a tunnel works.
fn check_site(headers: &HeaderMap) -> Result<(), Refusal> {
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    if !["127.0.0.1", "localhost", "[::1]"].iter().any(|it| it.eq_ignore_ascii_case(name)) {
        return Err((StatusCode::FORBIDDEN, "the `Host` must be 127.0.0.1 or localhost".into()));
    }
    if headers.get_all(header::ORIGIN).iter().any(|origin| *origin != format!("http://{host}")) {
        return Err((StatusCode::FORBIDDEN, "the `Origin` is another site's".into()));
    }
    Ok(())
}

async fn route(site: Arc<Site>, request: hyper::Request<Incoming>) -> Result<(&'static str, Bytes), Refusal> {
    check_site(request.headers())?;
    match (request.method(), request.uri().path()) {
        (&Method::POST, "/api") => Ok(("application/json", envelope(Ok(site.call(request).await?)).into())),
        (&Method::GET | &Method::HEAD, path) if path != "/api" => {
            let name = path.strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or("index.html");
            let file =
                FILES.iter().find(|file| file.0 == name).ok_or((StatusCode::NOT_FOUND, "no such file".into()))?;
            let kind = match name.rsplit('.').next() {
                Some("html") => "text/html; charset=utf-8",
                Some("css") => "text/css; charset=utf-8",
                Some("js") => "text/javascript; charset=utf-8",
                Some("svg") => "image/svg+xml",
                _ => "text/plain; charset=utf-8",
            };
            Ok((kind, file.1.into()))
        }
        _ => Err((StatusCode::METHOD_NOT_ALLOWED, "send a request with POST to /api".into())),
    }
}

/// What is too long is read to its end and dropped, so that the client gets to see the error.
async fn read(mut body: Incoming, longest: usize) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Some(Vec::new());
    while let Some(frame) = body.frame().await {
        let data = frame.map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?.into_data().unwrap_or_default();
        bytes.take_if(|bytes| bytes.len() + data.len() > longest);
        bytes.iter_mut().for_each(|bytes| bytes.extend_from_slice(&data));
    }
    bytes.ok_or_else(|| (StatusCode::PAYLOAD_TOO_LARGE, too_long(longest)))
}

/// Runs what may be slow beside the connections.
async fn aside<T: Send + 'static>(work: impl FnOnce() -> Result<T, String> + Send + 'static) -> Result<T, Refusal> {
    let done =
        tokio::task::spawn_blocking(work).await.map_err(|it| (StatusCode::INTERNAL_SERVER_ERROR, it.to_string()))?;
    done.map_err(|cause| (StatusCode::BAD_REQUEST, cause))
}

impl Site {
    async fn call(self: Arc<Self>, request: hyper::Request<Incoming>) -> Result<String, Refusal> {
        let longest = if self.desk.compare.get().is_some() { LONGEST_COMPARISON } else { LONGEST_REQUEST };
        let body = timeout(CLIENT_TIMEOUT, read(request.into_body(), longest)).await;
        let body = body.map_err(|_| (StatusCode::REQUEST_TIMEOUT, "the request came too slowly".into()))??;
        match aside(move || Request::parse(&body)).await? {
            Request::Compare { saves } => aside(move || self.desk.compare(&saves)).await,
            request => self.ask_game(request).await,
        }
    }

    async fn ask_game(&self, request: Request) -> Result<String, Refusal> {
        let silent = || (StatusCode::SERVICE_UNAVAILABLE, "the game is not calling `Inspector::update`".to_owned());
        let ((reply, mut replied), is_claimed) = (oneshot::channel(), Arc::<AtomicBool>::default());
        self.queue.try_send(Job { request, is_claimed: is_claimed.clone(), reply }).map_err(|_| silent())?;
        let reply = match timeout(GAME_TIMEOUT, &mut replied).await {
            Ok(reply) => reply,
            Err(_) if is_claimed.swap(true, SeqCst) => replied.await,
            Err(_) => return Err(silent()),
        };
        reply.map_err(|_| silent())?.map_err(|cause| (StatusCode::BAD_REQUEST, cause))
    }
}
