import type { VNode } from 'preact';
import { Checkbox } from '../../shared/ui/fields.js';

export const STAGE_TITLES: Record<string, string> = {
  seoKeywords: 'Keywords',
  sentimentAnalysis: 'Sentiment',
  translation: 'Translation',
};

/** A task can also have a screenshot, which an entry cannot. */
export const TASK_STAGE_TITLES: Record<string, string> = { ...STAGE_TITLES, screenshot: 'Screenshot' };

interface StageFieldsProps {
  legend: string;
  chosen: string[];
  titles?: Record<string, string>;
}

/** A checkbox named `stages` for each stage. */
export function StageFields({ legend, chosen, titles = STAGE_TITLES }: StageFieldsProps): VNode {
  return (
    <fieldset>
      <legend>{legend}</legend>
      <div class="choices">
        {Object.entries(titles).map(([stage, title]) => (
          <Checkbox key={stage} label={title} name="stages" value={stage} initial={chosen.includes(stage)} />
        ))}
      </div>
    </fieldset>
  );
}
