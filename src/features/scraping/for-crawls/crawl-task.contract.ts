export { taskSchema } from '../requests/task.openapi.js';
