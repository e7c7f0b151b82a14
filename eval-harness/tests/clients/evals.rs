//! Each client asks through the endpoint. Every case is critical, so none can be a known failure.

mod servers;

use eval_harness::prelude::*;
use futures_util::StreamExt;
use serde_json::json;
use servers::URL;

const QUESTION: &str = "What is the capital of Peru?";

type Outcome = Result<Score, Box<dyn std::error::Error + Send + Sync>>;

fn find_lima() -> [ToolCall; 1] {
    [ToolCall::new("find", json!({"city": "Lima"}))]
}

#[eval_case(critical, uses_model)]
async fn async_openai(attempt: &Attempt) -> Outcome {
    use async_openai::types::chat::CreateChatCompletionRequest;
    use async_openai::{Client, config::OpenAIConfig};

    let base = attempt.endpoint(format!("{URL}/v1"));
    let client = Client::with_config(OpenAIConfig::new().with_api_base(base).with_api_key("test"));
    let request = json!({"model": "small", "messages": [{"role": "user", "content": QUESTION}]});
    let request: CreateChatCompletionRequest = serde_json::from_value(request)?;
    let whole = client.chat().create(request.clone()).await?;
    let mut stream = client.chat().create_stream(request).await?;
    let mut streamed = String::new();
    while let Some(chunk) = stream.next().await {
        streamed.extend(chunk?.choices.into_iter().filter_map(|choice| choice.delta.content));
    }
    Ok(all([tool_calls(whole, find_lima(), ToolMatch::OnlyInOrder), exact(streamed, "Lima")]))
}

#[eval_case(critical, uses_model)]
async fn rig(attempt: &Attempt) -> Outcome {
    use rig_core::completion::CompletionRequest;
    use rig_core::providers::openai::OpenAIConfig;

    let config = OpenAIConfig::new("test").with_base_url(attempt.endpoint(format!("{URL}/v1")));
    let reply = config.client().chat("small").call(CompletionRequest::new(QUESTION)).await?;
    let calls = tool_calls(&reply.choice, find_lima(), ToolMatch::OnlyInOrder);
    Ok(all([calls, exact(reply.text(), "Lima")]))
}

#[eval_case(critical, uses_model)]
async fn genai(attempt: &Attempt) -> Outcome {
    use genai::adapter::AdapterKind;
    use genai::chat::ChatRequest;
    use genai::resolver::{AuthData, Endpoint};
    use genai::{Client, ModelIden, ServiceTarget};

    let target = ServiceTarget {
        endpoint: Endpoint::from_owned(attempt.endpoint(format!("{URL}/v1/"))),
        auth: AuthData::from_single("test"),
        model: ModelIden::new(AdapterKind::OpenAI, "small"),
    };
    let client = Client::builder().build()?;
    let reply = client.exec_chat(target, ChatRequest::from_user(QUESTION), None).await?;
    let calls = tool_calls(&reply.content, find_lima(), ToolMatch::OnlyInOrder);
    Ok(all([calls, exact(reply.texts().concat(), "Lima")]))
}

#[eval_case(critical, uses_model)]
async fn ollama_rs(attempt: &Attempt) -> Outcome {
    use ollama_rs::Ollama;
    use ollama_rs::generation::chat::{ChatMessage, request::ChatMessageRequest};

    let request = ChatMessageRequest::new("small".into(), vec![ChatMessage::user(QUESTION.into())]);
    let reply = Ollama::try_new(attempt.endpoint(URL))?.send_chat_messages(request).await?;
    Ok(all([max_tool_calls(&reply, 0), exact(&reply.message.content, "Lima")]))
}

#[eval_case(critical, uses_model)]
async fn rmcp(attempt: &Attempt) -> Outcome {
    use rmcp::ServiceExt;
    use rmcp::model::CallToolRequestParams;
    use rmcp::transport::StreamableHttpClientTransport;

    let transport = StreamableHttpClientTransport::from_uri(attempt.endpoint(format!("{URL}/mcp")));
    let client = ().serve(transport).await?;
    let call = |tool| client.call_tool(CallToolRequestParams::new(tool));
    let refused = call("population").await.err().ok_or("an unknown tool was called")?;
    let mut found = call("capital").await?;
    // A new call after a replayed handshake, for which the server must still get a session.
    if std::env::var_os("MORE").is_some() {
        found = call("capital").await?;
    }
    let found = serde_json::to_string(&found)?;
    Ok(all([contains(found, "Lima"), contains(refused.to_string(), "no such tool")]))
}

fn main() -> std::process::ExitCode {
    if std::env::var_os("SERVERS").is_none() {
        servers::start();
    }
    eval_harness::suite!(expected_cases = 5).run()
}
