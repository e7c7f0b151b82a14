//! Which service a model's name stands for, and where that service is.

use Api::{Anthropic, Chat, Gemini, Interactions, Ollama, Responses};

/// The kind of request that a service takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Api {
    Chat,
    Responses,
    Anthropic,
    Gemini,
    Interactions,
    Ollama,
}

#[derive(Debug)]
pub struct Service {
    /// As in `groq::llama-3.3-70b`.
    pub(super) prefix: &'static str,
    pub(super) api: Api,
    pub base_url: &'static str,
    pub key_variable: Option<&'static str>,
}

const fn keyed(prefix: &'static str, api: Api, url: &'static str, key: &'static str) -> Service {
    Service { prefix, api, base_url: url, key_variable: Some(key) }
}

#[rustfmt::skip]
static SERVICES: &[Service] = &[
    keyed("openai", Chat, "https://api.openai.com/v1/", "OPENAI_API_KEY"),
    keyed("openai_resp", Responses, "https://api.openai.com/v1/", "OPENAI_API_KEY"),
    keyed("anthropic", Anthropic, "https://api.anthropic.com/v1/", "ANTHROPIC_API_KEY"),
    keyed("gemini", Gemini, "https://generativelanguage.googleapis.com/v1beta/", "GEMINI_API_KEY"),
    keyed("gemini_ix", Interactions, "https://generativelanguage.googleapis.com/v1beta/", "GEMINI_API_KEY"),
    Service { prefix: "ollama", api: Ollama, base_url: "http://localhost:11434/", key_variable: None },
    keyed("ollama_cloud", Ollama, "https://ollama.com/", "OLLAMA_API_KEY"),
    keyed("aihubmix", Chat, "https://aihubmix.com/v1/", "AIHUBMIX_API_KEY"),
    keyed("aliyun", Chat, "https://dashscope.aliyuncs.com/compatible-mode/v1/", "ALIYUN_API_KEY"),
    keyed("api_route", Chat, "https://global.api-route.com/v1/", "API_ROUTE_API_KEY"),
    keyed("atlascloud", Chat, "https://api.atlascloud.ai/v1/", "ATLASCLOUD_API_KEY"),
    keyed("baidu", Chat, "https://qianfan.baidubce.com/v2/", "BAIDU_API_KEY"),
    keyed("bigmodel", Chat, "https://open.bigmodel.cn/api/paas/v4/", "BIGMODEL_API_KEY"),
    keyed("cloudgpu", Chat, "https://cloudgpu.app/v1/", "CLOUDGPU_API_KEY"),
    keyed("cohere", Chat, "https://api.cohere.ai/compatibility/v1/", "COHERE_API_KEY"),
    keyed("deepseek", Chat, "https://api.deepseek.com/v1/", "DEEPSEEK_API_KEY"),
    keyed("fireworks", Chat, "https://api.fireworks.ai/inference/v1/", "FIREWORKS_API_KEY"),
    keyed("github_copilot", Chat, "https://models.github.ai/inference/", "GITHUB_TOKEN"),
    keyed("groq", Chat, "https://api.groq.com/openai/v1/", "GROQ_API_KEY"),
    keyed("heabsy", Chat, "https://api.heabsy.com/v1/", "HEABSY_API_KEY"),
    keyed("kimi", Chat, "https://api.moonshot.ai/v1/", "KIMI_API_KEY"),
    keyed("mimo", Chat, "https://api.mimo.com/openai/v1/", "MIMO_API_KEY"),
    keyed("minimax", Anthropic, "https://api.minimax.io/anthropic/v1/", "MINIMAX_API_KEY"),
    keyed("mistral", Chat, "https://api.mistral.ai/v1/", "MISTRAL_API_KEY"),
    keyed("moonshot", Chat, "https://api.moonshot.cn/v1/", "MOONSHOT_API_KEY"),
    keyed("nebius", Chat, "https://api.studio.nebius.ai/v1/", "NEBIUS_API_KEY"),
    keyed("omlx", Chat, "http://127.0.0.1:8000/v1/", "OMLX_API_KEY"),
    keyed("open_router", Chat, "https://openrouter.ai/api/v1/", "OPEN_ROUTER_API_KEY"),
    keyed("qwen_cloud", Chat, "https://dashscope-intl.aliyuncs.com/compatible-mode/v1/", "QWEN_CLOUD_API_KEY"),
    keyed("requesty", Chat, "https://router.requesty.ai/v1/", "REQUESTY_API_KEY"),
    keyed("runcrate", Chat, "https://api.runcrate.ai/v1/", "RUNCRATE_API_KEY"),
    keyed("together", Chat, "https://api.together.xyz/v1/", "TOGETHER_API_KEY"),
    keyed("xai", Chat, "https://api.x.ai/v1/", "XAI_API_KEY"),
    keyed("zai", Chat, "https://api.z.ai/api/paas/v4/", "ZAI_API_KEY"),
];

/// A model at a service.
#[derive(Debug, Clone, Copy)]
pub struct Hosted<'a> {
    pub service: &'static Service,
    /// Without its prefix.
    pub(super) name: &'a str,
}

impl<'a> Hosted<'a> {
    /// Reads a name such as `gpt-4.1-mini` or `groq::llama-3.3-70b`.
    pub fn find(written: &'a str) -> Result<Self, String> {
        let (prefix, name) = written.split_once("::").unwrap_or((usual_prefix(written), written));
        let service =
            SERVICES.iter().find(|service| service.prefix == prefix).ok_or_else(|| {
                format!(
                    "the harness has no client for `{prefix}::`. For a server that takes OpenAI's \
                 requests, write `openai::{name}` and give its `url`; for any other, use \
                 `Model::function`"
                )
            })?;
        Ok(Self { service, name })
    }

    /// Whether version 0.1 took the end of this name, as in `qwen-max`, for a reasoning effort,
    /// and so asked another model.
    pub fn was_cut_short(&self) -> bool {
        const ENDINGS: [&str; 8] =
            ["-none", "-zero", "-minimal", "-low", "-medium", "-high", "-xhigh", "-max"];
        const SPARED: [&str; 3] = ["deepseek-r1-zero", "qwen3.8-max", "qwen3p8-max"];
        let name = self.name.trim_start_matches("accounts/fireworks/models/");
        self.service.api != Ollama
            && ENDINGS.iter().any(|ending| name.ends_with(ending))
            && !SPARED.contains(&name)
    }
}

fn usual_prefix(name: &str) -> &'static str {
    /// By the start of a name. The first that fits is taken.
    const FAMILIES: [(&[&str], &str); 14] = [
        (&["gpt-oss"], "ollama"),
        (&["gpt", "chatgpt", "codex", "o1", "o3", "o4", "text-embedding"], "openai"),
        (&["gemini-4-argon"], "gemini_ix"),
        (&["gemini"], "gemini"),
        (&["claude"], "anthropic"),
        (&["command", "embed-"], "cohere"),
        (&["deepseek-"], "deepseek"),
        (&["glm"], "zai"),
        (&["grok"], "xai"),
        (&["kimi-"], "kimi"),
        (&["mimo-"], "mimo"),
        (&["minimax-", "MiniMax-"], "minimax"),
        (&["moonshot-"], "moonshot"),
        (&["omlx-"], "omlx"),
    ];
    let family = FAMILIES.iter().find(|(starts, _)| starts.iter().any(|it| name.starts_with(it)));
    match family {
        Some((_, "openai")) if prefers_responses(name) => "openai_resp",
        Some((_, prefix)) => prefix,
        None if name.contains("fireworks") => "fireworks",
        None => "ollama",
    }
}

fn prefers_responses(name: &str) -> bool {
    let is_special = name.starts_with("gpt") && (name.contains("codex") || name.contains("pro"));
    is_special || gpt_version(name) >= Some((5, 0))
}

/// `(5, 1)` for `gpt-5.1-mini`.
pub(super) fn gpt_version(name: &str) -> Option<(u32, u32)> {
    let version = name.strip_prefix("gpt")?.trim_start_matches('-').split('-').next()?;
    let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
    Some((major.parse().ok()?, minor.parse().ok()?))
}
