//! The caret and the selection in an editor.

use std::ops::Range;

use super::Handle;
use super::text::TEXT;
use crate::Result;
use crate::native::bus::{Address, wait};
use crate::platform::LONGEST_EDITED;

const HYPERTEXT: &str = "org.a11y.atspi.Hypertext";
const DEEPEST: usize = 12;

impl Handle {
    pub(in crate::native) fn caret(&self) -> Result<Option<(String, Range<usize>)>> {
        let field = self.clone();
        wait(async move {
            let Some((block, caret)) = field.block().await? else {
                return Ok(None);
            };
            let selections: Option<i32> = block.call((TEXT, "GetNSelections"), &()).await?;
            let (mut start, mut end) = (caret, caret);
            if selections.is_some_and(|count| count > 0) {
                (start, end) = block
                    .call((TEXT, "GetSelection"), &0)
                    .await?
                    .unwrap_or((start, end));
            }
            Ok(Some((
                block.text_between(0, -1).await?,
                start.min(end) as usize..start.max(end) as usize,
            )))
        })?
    }

    pub(in crate::native) fn select(&self, range: Range<usize>) -> Result<()> {
        let (field, start, end) = (self.clone(), range.start as i32, range.end as i32);
        wait(async move {
            let Some((block, _)) = field.block().await? else {
                return Ok(());
            };
            // Placing the caret drops any selection.
            block.call::<bool>((TEXT, "SetCaretOffset"), &end).await?;
            if start < end && block.call((TEXT, "AddSelection"), &(start, end)).await? != Some(true)
            {
                block
                    .call::<bool>((TEXT, "SetSelection"), &(0, start, end))
                    .await?;
            }
            Ok(())
        })?
    }

    /// The innermost text that holds the caret, and its place there. A page's editor has an object for each paragraph.
    async fn block(self) -> Result<Option<(Self, i32)>> {
        let (mut found, mut next) = (None, Some(self));
        for _ in 0..DEEPEST {
            let Some(block) = next.take() else { break };
            let caret = block
                .property((TEXT, "CaretOffset"))
                .await?
                .filter(|at: &i32| *at >= 0);
            let length = block.length().await?;
            let Some(caret) = caret.filter(|_| length as usize <= LONGEST_EDITED) else {
                break;
            };
            if block.app.toolkit.is_browser() {
                next = block.embedded_at(caret.min(length - 1)).await?;
            }
            found = Some((block, caret));
        }
        Ok(found)
    }

    async fn embedded_at(&self, offset: i32) -> Result<Option<Self>> {
        let index: Option<i32> = self.call((HYPERTEXT, "GetLinkIndex"), &offset).await?;
        let Some(index) = index.filter(|index| *index >= 0) else {
            return Ok(None);
        };
        let Some(link) = self.real(self.call::<Address>((HYPERTEXT, "GetLink"), &index).await?)
        else {
            return Ok(None);
        };
        Ok(self.real(
            link.call(("org.a11y.atspi.Hyperlink", "GetObject"), &0)
                .await?,
        ))
    }
}
